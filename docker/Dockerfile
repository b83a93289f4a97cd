# From the repository's root: docker build --file docker/Dockerfile --tag explanet .
FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md ./
COPY migrations migrations
COPY sql sql
COPY service service
RUN python -m venv /opt/explanet \
    && /opt/explanet/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home explanet && install --directory --owner explanet /data
COPY --from=build /opt/explanet /opt/explanet
# The package's own folder is read-only, and kernels in the volume are compiled only once.
ENV PATH=/opt/explanet/bin:$PATH \
    EXPLANET_WORKSPACE=/data/workspace \
    NUMBA_CACHE_DIR=/data/numba \
    PYTHONUNBUFFERED=1
# A number, so that an orchestrator can tell that it is not root.
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8750
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["python", "-c", \
    "import httpx; httpx.get('http://127.0.0.1:8750/healthz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["explanet"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8750"]

shared_total - explained_total * explainer_size / all_size

-- The tables of a result file. Their comments are the reference that users read.

CREATE TABLE explanet_format (version INTEGER NOT NULL);
COMMENT ON TABLE explanet_format IS 'Marks this file as an explanet result.';
COMMENT ON COLUMN explanet_format.version IS 'The version of the file format.';

CREATE TABLE runs (
    run_id INTEGER, started_at TIMESTAMP, finished_at TIMESTAMP, source VARCHAR,
    fingerprint VARCHAR, options VARCHAR, population VARCHAR, target VARCHAR, target_sql VARCHAR,
    is_boolean BOOLEAN, direction VARCHAR, "rows" BIGINT, mean DOUBLE, sd DOUBLE, origin DOUBLE, versions VARCHAR,
    notes VARCHAR[]
);
COMMENT ON TABLE runs IS 'One row per run. The other tables hold the latest one.';
COMMENT ON COLUMN runs.run_id IS 'Counts up from 1.';
COMMENT ON COLUMN runs.started_at IS 'When the run began, in UTC.';
COMMENT ON COLUMN runs.finished_at IS 'When the run ended, in UTC.';
COMMENT ON COLUMN runs.source IS 'What was read. It holds no password.';
COMMENT ON COLUMN runs.fingerprint IS 'A hash of the source''s rows that ignores their order.';
COMMENT ON COLUMN runs.options IS 'The options, as JSON.';
COMMENT ON COLUMN runs.population IS 'SQL that selects the rows analysed from the source.';
COMMENT ON COLUMN runs.target IS 'The target column, or the condition that counts as 1.';
COMMENT ON COLUMN runs.target_sql IS 'SQL for the number that is averaged.';
COMMENT ON COLUMN runs.is_boolean IS 'Whether that number is 0 or 1, so that means are rates.';
COMMENT ON COLUMN runs.direction IS 'Whether high or low means were sought.';
COMMENT ON COLUMN runs."rows" IS 'The number of rows analysed.';
COMMENT ON COLUMN runs.mean IS 'The target''s mean over those rows.';
COMMENT ON COLUMN runs.sd IS 'The target''s sample standard deviation.';
COMMENT ON COLUMN runs.origin IS 'Edges measure the target from here: its mean, or 0 with the paper preset.';
COMMENT ON COLUMN runs.versions IS 'The versions of explanet and DuckDB, as JSON.';
COMMENT ON COLUMN runs.notes IS 'What was left out or decided along the way.';

CREATE TABLE subgroups (
    subgroup_id INTEGER, key VARCHAR, description VARCHAR, predicate VARCHAR, size BIGINT,
    share DOUBLE, mean DOUBLE, sd DOUBLE, lift DOUBLE, nracc DOUBLE, wracc DOUBLE, p_value DOUBLE,
    pagerank DOUBLE, seed_rank INTEGER, marginal_spread DOUBLE
);
COMMENT ON TABLE subgroups IS 'One row per node of the explanation network.';
COMMENT ON COLUMN subgroups.subgroup_id IS 'Identifies the subgroup within this run.';
COMMENT ON COLUMN subgroups.key IS 'Identifies the description across runs.';
COMMENT ON COLUMN subgroups.description IS 'The conditions, for reading.';
COMMENT ON COLUMN subgroups.predicate IS 'SQL that, with runs.population, selects the subgroup''s rows from the source.';
COMMENT ON COLUMN subgroups.size IS 'The number of rows.';
COMMENT ON COLUMN subgroups.share IS 'The size as a share of all rows.';
COMMENT ON COLUMN subgroups.mean IS 'The target''s mean.';
COMMENT ON COLUMN subgroups.sd IS 'The target''s standard deviation, with the size as divisor.';
COMMENT ON COLUMN subgroups.lift IS 'The mean over the overall mean; NULL unless that is clearly positive.';
COMMENT ON COLUMN subgroups.nracc IS 'How far the mean lies from the overall mean in the direction sought, in standard deviations.';
COMMENT ON COLUMN subgroups.wracc IS 'nracc times the square root of the size.';
COMMENT ON COLUMN subgroups.p_value IS 'The chance of such a mean on pure noise, corrected for the whole search.';
COMMENT ON COLUMN subgroups.pagerank IS 'High for subgroups that explain others. Sums to 1.';
COMMENT ON COLUMN subgroups.seed_rank IS 'The order in which it was selected as a seed, or NULL.';
COMMENT ON COLUMN subgroups.marginal_spread IS 'How many subgroups this seed is expected to explain beyond the earlier seeds.';

CREATE TABLE conditions (
    subgroup_id INTEGER, column_name VARCHAR, part VARCHAR, operator VARCHAR, operands VARCHAR[],
    predicate VARCHAR
);
COMMENT ON TABLE conditions IS 'One row per condition of a subgroup.';
COMMENT ON COLUMN conditions.subgroup_id IS 'The subgroup.';
COMMENT ON COLUMN conditions.column_name IS 'The column tested; NULL for an expression over several.';
COMMENT ON COLUMN conditions.part IS 'weekday (Monday is 1), month or hour, if that part of a date is tested.';
COMMENT ON COLUMN conditions.operator IS 'Such as =, IN or BETWEEN; "> AND <=" and the like for other ranges; EXPRESSION for free SQL.';
COMMENT ON COLUMN conditions.operands IS 'The values compared with, as text.';
COMMENT ON COLUMN conditions.predicate IS 'The condition as SQL.';

CREATE TABLE aliases (subgroup_id INTEGER, description VARCHAR, predicate VARCHAR);
COMMENT ON TABLE aliases IS 'Other descriptions that select exactly the rows of a subgroup.';
COMMENT ON COLUMN aliases.subgroup_id IS 'The subgroup.';
COMMENT ON COLUMN aliases.description IS 'The other conditions, for reading.';
COMMENT ON COLUMN aliases.predicate IS 'The other conditions as SQL.';

CREATE TABLE edges (explained_id INTEGER, explainer_id INTEGER, weight DOUBLE, overlap BIGINT);
COMMENT ON TABLE edges IS 'One row per positive weight, self-edges included.';
COMMENT ON COLUMN edges.explained_id IS 'The subgroup S that is explained.';
COMMENT ON COLUMN edges.explainer_id IS 'The subgroup T that explains it.';
COMMENT ON COLUMN edges.weight IS 'How much more of S''s total goes with T''s rows than with as many random rows.';
COMMENT ON COLUMN edges.overlap IS 'The number of rows in both.';

CREATE TABLE driver_effects (
    rank INTEGER, subgroup_id INTEGER, effect DOUBLE, effect_low DOUBLE, effect_high DOUBLE,
    effect_p_value DOUBLE, explained_share DOUBLE, variance_share DOUBLE
);
COMMENT ON TABLE driver_effects IS 'One row per driver: the columns that drivers adds to subgroups.';
COMMENT ON COLUMN driver_effects.rank IS 'From 1, by falling explained_share.';
COMMENT ON COLUMN driver_effects.subgroup_id IS 'The subgroup.';
COMMENT ON COLUMN driver_effects.effect IS 'How much the driver adds to the target, with the other drivers held fixed.';
COMMENT ON COLUMN driver_effects.effect_low IS 'The lower end of a 95% interval, which does not allow for the search.';
COMMENT ON COLUMN driver_effects.effect_high IS 'The upper end of that interval.';
COMMENT ON COLUMN driver_effects.effect_p_value IS 'The p-value given the other drivers, corrected for the whole search.';
COMMENT ON COLUMN driver_effects.explained_share IS 'Its share of the distance between the overall mean and the level without any driver. Sums to 1.';
COMMENT ON COLUMN driver_effects.variance_share IS 'Its share of the target''s variance. Sums to R squared.';

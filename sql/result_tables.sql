-- The tables of a result file. Their comments are the reference that users read.

CREATE TABLE explanet_format (version INTEGER NOT NULL);
COMMENT ON TABLE explanet_format IS 'Marks this file as an explanet result.';
COMMENT ON COLUMN explanet_format.version IS 'The version of the file format.';

CREATE TABLE runs (
    run_id INTEGER, kind VARCHAR, started_at TIMESTAMP, finished_at TIMESTAMP, source VARCHAR,
    fingerprint VARCHAR, options VARCHAR, population VARCHAR, target VARCHAR, target_sql VARCHAR,
    is_boolean BOOLEAN, direction VARCHAR, "rows" BIGINT, mean DOUBLE, sd DOUBLE, origin DOUBLE, versions VARCHAR,
    notes VARCHAR[], definition VARCHAR
);
COMMENT ON TABLE runs IS 'One row per run. The other tables hold the latest one.';
COMMENT ON COLUMN runs.run_id IS 'Counts up from 1.';
COMMENT ON COLUMN runs.kind IS 'explain, or outlying_aspects or contrast_subspaces for a run without a target.';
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
COMMENT ON COLUMN runs.definition IS 'A hash of a scheduled analysis''s source name and options.';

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

CREATE TABLE outlying_aspects (
    "row" BIGINT, key VARCHAR, place INTEGER, "columns" VARCHAR[], z DOUBLE, density DOUBLE, rank BIGINT,
    ties BIGINT, compared BIGINT, description VARCHAR, "values" DOUBLE[], typical DOUBLE[],
    quantiles DOUBLE[], approximate BOOLEAN, among VARCHAR
);
COMMENT ON TABLE outlying_aspects IS 'One row per set of columns in which a source row is unusual.';
COMMENT ON COLUMN outlying_aspects."row" IS 'The row''s position in the source, from 0; NULL for new values.';
COMMENT ON COLUMN outlying_aspects.key IS 'The row''s values in the key columns, if any were named.';
COMMENT ON COLUMN outlying_aspects.place IS 'From 1, the row''s best answer.';
COMMENT ON COLUMN outlying_aspects."columns" IS 'The names of the columns.';
COMMENT ON COLUMN outlying_aspects.z IS 'The density at the row, in standard deviations from the mean density. Lower is more unusual.';
COMMENT ON COLUMN outlying_aspects.density IS 'The density at the row, as a share of the mean density. Order by this to find the most unusual rows.';
COMMENT ON COLUMN outlying_aspects.rank IS '1 + the number of rows in sparser places.';
COMMENT ON COLUMN outlying_aspects.ties IS 'How many other rows share that rank.';
COMMENT ON COLUMN outlying_aspects.compared IS 'The number of rows compared, this one included.';
COMMENT ON COLUMN outlying_aspects.description IS 'The row''s values against typical ones, for reading.';
COMMENT ON COLUMN outlying_aspects."values" IS 'The row''s value in each column.';
COMMENT ON COLUMN outlying_aspects.typical IS 'The median of each column.';
COMMENT ON COLUMN outlying_aspects.quantiles IS 'For each column, the share of rows with a lower value. Ties count half.';
COMMENT ON COLUMN outlying_aspects.approximate IS 'Whether a beam or a sample was used.';
COMMENT ON COLUMN outlying_aspects.among IS 'SQL that selects the rows compared with.';

CREATE TABLE contrast_subspaces (
    "row" BIGINT, key VARCHAR, place INTEGER, "columns" VARCHAR[], log_contrast DOUBLE,
    log_like DOUBLE, log_unlike DOUBLE, description VARCHAR, "values" DOUBLE[],
    typical_like DOUBLE[], typical_unlike DOUBLE[], approximate BOOLEAN, like_class VARCHAR,
    unlike_class VARCHAR, like_predicate VARCHAR, unlike_predicate VARCHAR
);
COMMENT ON TABLE contrast_subspaces IS 'One row per set of columns in which a source row is like one class and unlike another.';
COMMENT ON COLUMN contrast_subspaces.log_contrast IS 'log_like minus log_unlike. It is a score, not log-odds.';
COMMENT ON COLUMN contrast_subspaces.log_like IS 'The row''s log-likelihood under the class that it resembles.';
COMMENT ON COLUMN contrast_subspaces.log_unlike IS 'Its log-likelihood under the other class.';
COMMENT ON COLUMN contrast_subspaces.typical_like IS 'The median of each column in the class that it resembles.';
COMMENT ON COLUMN contrast_subspaces.typical_unlike IS 'The median of each column in the other class.';
COMMENT ON COLUMN contrast_subspaces.like_class IS 'The class that it resembles, for reading.';
COMMENT ON COLUMN contrast_subspaces.unlike_class IS 'The other class, for reading.';
COMMENT ON COLUMN contrast_subspaces.like_predicate IS 'SQL that selects the class that it resembles.';
COMMENT ON COLUMN contrast_subspaces.unlike_predicate IS 'SQL that selects the other class.';
COMMENT ON COLUMN contrast_subspaces."row" IS 'The row''s position in the source, from 0; NULL for new values.';
COMMENT ON COLUMN contrast_subspaces.key IS 'The row''s values in the key columns, if any were named.';
COMMENT ON COLUMN contrast_subspaces.place IS 'From 1, the row''s best answer.';
COMMENT ON COLUMN contrast_subspaces."columns" IS 'The names of the columns.';
COMMENT ON COLUMN contrast_subspaces.description IS 'The row''s values against typical ones, for reading.';
COMMENT ON COLUMN contrast_subspaces."values" IS 'The row''s value in each column.';
COMMENT ON COLUMN contrast_subspaces.approximate IS 'Whether a beam or a sample was used.';

CREATE TABLE history (
    run_id INTEGER, finished_at TIMESTAMP, series_id INTEGER, rank INTEGER, key VARCHAR,
    description VARCHAR, predicate VARCHAR, size BIGINT, share DOUBLE, mean DOUBLE,
    overall_mean DOUBLE, effect DOUBLE, effect_low DOUBLE, effect_high DOUBLE,
    explained_share DOUBLE
);
COMMENT ON TABLE history IS 'One row per driver of each run of a scheduled analysis.';
COMMENT ON COLUMN history.run_id IS 'The run.';
COMMENT ON COLUMN history.finished_at IS 'When the run ended, in UTC.';
COMMENT ON COLUMN history.series_id IS 'Follows one driver from run to run, also when a threshold moves a little.';
COMMENT ON COLUMN history.rank IS 'The driver''s rank in that run.';
COMMENT ON COLUMN history.key IS 'Identifies the description.';
COMMENT ON COLUMN history.description IS 'The conditions in that run, for reading.';
COMMENT ON COLUMN history.predicate IS 'The conditions as SQL.';
COMMENT ON COLUMN history.size IS 'The number of rows.';
COMMENT ON COLUMN history.share IS 'The size as a share of all rows.';
COMMENT ON COLUMN history.mean IS 'The target''s mean.';
COMMENT ON COLUMN history.overall_mean IS 'The target''s mean over all rows of that run.';
COMMENT ON COLUMN history.effect IS 'As in drivers.';
COMMENT ON COLUMN history.effect_low IS 'As in drivers.';
COMMENT ON COLUMN history.effect_high IS 'As in drivers.';
COMMENT ON COLUMN history.explained_share IS 'As in drivers.';

CREATE TABLE changes (
    run_id INTEGER, finished_at TIMESTAMP, series_id INTEGER, change VARCHAR, description VARCHAR,
    previous_description VARCHAR, effect DOUBLE, previous_effect DOUBLE, share DOUBLE,
    previous_share DOUBLE
);
COMMENT ON TABLE changes IS 'One row per driver that is new, gone, stronger or weaker in a run.';
COMMENT ON COLUMN changes.run_id IS 'The run in which it changed.';
COMMENT ON COLUMN changes.finished_at IS 'When that run ended, in UTC.';
COMMENT ON COLUMN changes.series_id IS 'The driver, as in history.';
COMMENT ON COLUMN changes.change IS 'new, gone, stronger or weaker.';
COMMENT ON COLUMN changes.description IS 'The driver''s latest description.';
COMMENT ON COLUMN changes.previous_description IS 'Its description when it last changed or first appeared; NULL if it is new.';
COMMENT ON COLUMN changes.effect IS 'Its effect; NULL if it is gone.';
COMMENT ON COLUMN changes.previous_effect IS 'Its effect then.';
COMMENT ON COLUMN changes.share IS 'Its share of the rows; NULL if it is gone.';
COMMENT ON COLUMN changes.previous_share IS 'Its share of the rows then.';

-- name: LockTuning :exec
-- This orders changes of the config and of experiments, which must fit each other. It lets reads pass.
LOCK twinfeed.config_versions IN EXCLUSIVE MODE;

-- name: ConfigVersionsBelow :many
SELECT version, at_ms, actor, note, overrides FROM twinfeed.config_versions
WHERE version < sqlc.arg(below) ORDER BY version DESC LIMIT sqlc.arg(most)::bigint;

-- name: ExportConfigVersions :many
SELECT version, at_ms, actor, note, overrides FROM twinfeed.config_versions ORDER BY version;

-- name: AddConfigVersion :exec
INSERT INTO twinfeed.config_versions (version, at_ms, actor, note, overrides) VALUES ($1, $2, $3, $4, $5::text::json);

-- name: RestoreConfigVersion :one
-- The update changes nothing, but makes RETURNING give the row that was there.
INSERT INTO twinfeed.config_versions (version, at_ms, actor, note, overrides) VALUES ($1, $2, $3, $4, $5::text::json)
ON CONFLICT (version) DO UPDATE SET note = config_versions.note
RETURNING overrides;

-- name: Experiments :many
SELECT name, started_ms, stopped_ms, actor, note, variants, ends_ms FROM twinfeed.experiments ORDER BY started_ms DESC, name;

-- name: RunningExperiments :many
SELECT name, started_ms, stopped_ms, actor, note, variants, ends_ms FROM twinfeed.experiments WHERE stopped_ms IS NULL ORDER BY started_ms, name;

-- name: ExportExperiments :many
SELECT name, started_ms, stopped_ms, actor, note, variants, ends_ms FROM twinfeed.experiments ORDER BY started_ms, name;

-- name: ExperimentNamed :many
SELECT name, started_ms, stopped_ms, actor, note, variants, ends_ms FROM twinfeed.experiments WHERE name = sqlc.arg(name);

-- name: AddExperiment :execrows
INSERT INTO twinfeed.experiments (name, note, actor, started_ms, stopped_ms, variants, ends_ms) VALUES ($1, $2, $3, $4, $5, $6::text::json, $7)
ON CONFLICT (name) DO NOTHING;

-- name: RestoreExperiment :execrows
INSERT INTO twinfeed.experiments (name, note, actor, started_ms, stopped_ms, variants, ends_ms) VALUES ($1, $2, $3, $4, $5, $6::text::json, $7)
ON CONFLICT (name) DO UPDATE SET stopped_ms = coalesce(experiments.stopped_ms, excluded.stopped_ms)
WHERE experiments.variants::jsonb = excluded.variants::jsonb;

-- name: StopExperiment :exec
UPDATE twinfeed.experiments SET stopped_ms = least($2::bigint, ends_ms) WHERE name = $1 AND stopped_ms IS NULL;

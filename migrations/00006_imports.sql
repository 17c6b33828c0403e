-- +goose Up

-- How far --shift-to-now moved the data whose latest time is latest_ms, so that a second import moves it as far.
CREATE TABLE import_shifts (
    latest_ms bigint PRIMARY KEY,
    shift_ms bigint NOT NULL
);

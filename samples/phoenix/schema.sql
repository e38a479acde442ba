-- Hourly observations, newest first for each station.
CREATE TABLE IF NOT EXISTS weather.hourly (
    station  VARCHAR NOT NULL,
    observed TIMESTAMP NOT NULL,
    temp     DECIMAL(4,1),
    humidity UNSIGNED_TINYINT,
    wind     FLOAT,
    sky      VARCHAR
    CONSTRAINT pk PRIMARY KEY (station, observed DESC)
) SALT_BUCKETS=4, COMPRESSION='SNAPPY';

CREATE INDEX IF NOT EXISTS hourly_by_temp ON weather.hourly (temp DESC) INCLUDE (sky)
    COMPRESSION='SNAPPY';

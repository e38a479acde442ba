CREATE TABLE hourly (
    station CHAR(11) NOT NULL, observed TIMESTAMP NOT NULL,
    temp FLOAT, dewpoint FLOAT, pressure FLOAT, humidity TINYINT, wind_dir SMALLINT,
    wind_speed FLOAT, visibility INTEGER, precip FLOAT, sky VARCHAR, quality TINYINT
    CONSTRAINT pk PRIMARY KEY (station, observed)
) COMPRESSION='SNAPPY', SALT_BUCKETS=8;

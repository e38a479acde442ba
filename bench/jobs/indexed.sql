CREATE TABLE hourly (
    station CHAR(11) NOT NULL, observed TIMESTAMP NOT NULL,
    temp FLOAT, dewpoint FLOAT, pressure FLOAT, humidity TINYINT, wind_dir SMALLINT,
    wind_speed FLOAT, visibility INTEGER, precip FLOAT, sky VARCHAR, quality TINYINT
    CONSTRAINT pk PRIMARY KEY (station, observed)
) COMPRESSION='SNAPPY', SALT_BUCKETS=8;

CREATE INDEX hourly_by_temp ON hourly (temp) INCLUDE (humidity, sky) COMPRESSION='SNAPPY';

# ISD-Lite: a line for each hour. The station is only in the file's name.
input: {format: fixed, missing: [-9999]}
fields:
  station:   {from: "{$file}", match: '(\w{6}-\d{5})-\d{4}'}
  time:      {at: 1-13, type: timestamp, format: "%Y %m %d %H"}
  temp:      {at: 14-19, type: double, scale: 0.1}                      # °C
  dew_point: {at: 20-25, type: double, scale: 0.1}                      # °C
  pressure:  {at: 26-31, type: double, scale: 0.1}                      # hPa at sea level
  wind_from: {at: 32-37, type: int}                                     # degrees
  wind:      {at: 38-43, type: double, scale: 0.1}                      # m/s
  sky:       {at: 44-49, type: int}                                     # a code for cloud cover
  rain_1h:   {at: 50-55, type: double, scale: 0.1, replace: {-1: 0}}    # mm; -1 is a trace
  rain_6h:   {at: 56-61, type: double, scale: 0.1, replace: {-1: 0}}
tables:
  - {name: "weather:hourly", key: [station, time]}

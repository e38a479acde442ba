# The Integrated Surface Database, raw: 105 characters at fixed places, then optional sections.
input: {format: fixed, encoding: latin1}  # a stray byte in a remark does not stop the load
fields:
  station:    {at: 5-15}                 # the USAF and WBAN numbers
  time:       {at: 16-27, type: timestamp, format: "%Y%m%d%H%M"}
  source:     {at: 28}
  latitude:   {at: 29-34, type: double, scale: 0.001, missing: [99999]}
  longitude:  {at: 35-41, type: double, scale: 0.001, missing: [999999]}
  report:     {at: 42-46}
  elevation:  {at: 47-51, type: int, missing: [9999]}                   # m
  wind_from:  {at: 61-63, type: int, missing: [999]}                    # degrees
  wind:       {at: 66-69, type: double, scale: 0.1, missing: [9999]}    # m/s
  ceiling:    {at: 71-75, type: int, missing: [99999]}                  # m; 22000 is unlimited
  visibility: {at: 79-84, type: int, missing: [999999]}                 # m
  temp:       {at: 88-92, type: double, scale: 0.1, missing: [9999]}    # °C
  dew_point:  {at: 94-98, type: double, scale: 0.1, missing: [9999]}    # °C
  pressure:   {at: 100-104, type: double, scale: 0.1, missing: [99999]} # hPa at sea level
  wind_q:      {at: 70}                  # quality codes: 2 and 6 are suspect, 3 and 7 wrong
  temp_q:      {at: 93}
  dew_point_q: {at: 99}
  pressure_q:  {at: 105}
  sections:   {at: 106-, trim: false}    # their closing blanks count towards stated lengths
tables:
  - name: weather:isd
    key: [station, time, report, source] # a station can send several kinds of report at once
    cells: {"x:sections": sections, "d:*": "*"}

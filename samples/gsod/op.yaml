# Global Summary of the Day, as fixed-width .op files. Each column has its own missing code.
input: {format: fixed, skip: 1}
fields:
  station:    {at: 1-12, substitute: {' ': ''}}                 # the USAF and WBAN numbers
  date:       {at: 15-22, type: timestamp, format: "%Y%m%d"}
  temp:       {at: 25-30, type: double, missing: [9999.9]}      # °F
  dewp:       {at: 36-41, type: double, missing: [9999.9]}      # °F
  slp:        {at: 47-52, type: double, missing: [9999.9]}      # hPa at sea level
  stp:        {at: 58-63, type: double, missing: [9999.9]}      # hPa at the station
  visib:      {at: 69-73, type: double, missing: [999.9]}       # miles
  wdsp:       {at: 79-83, type: double, missing: [999.9]}       # knots
  mxspd:      {at: 89-93, type: double, missing: [999.9]}
  gust:       {at: 96-100, type: double, missing: [999.9]}
  max:        {at: 103-108, type: double, missing: [9999.9]}    # °F
  max_flag:   {at: 109}                                         # * if taken from hourly values
  min:        {at: 111-116, type: double, missing: [9999.9]}
  min_flag:   {at: 117}
  prcp:       {at: 119-123, type: double, missing: [99.99]}     # inches
  prcp_flag:  {at: 124}                                         # the reports that it was made of
  sndp:       {at: 126-130, type: double, missing: [999.9]}     # inches
  frshtt:     {at: 133-138}                                     # fog, rain, snow, hail, thunder, tornado
tables:
  - {name: "weather:gsod", key: [station, date]}

fields:
  Date/Time: timestamp
  [Longitude (x), Mean Temp (°C)]: double
tables: [{name: t, key: [Climate ID, Date/Time]}]

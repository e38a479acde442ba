fields:
  Climate ID: {preamble: Climate Identifier}
  Date/Time: timestamp
  Mean Temp (°C): double
tables: [{name: t, key: [Climate ID, Date/Time]}]

fields:
  STN: int
  YYYYMMDD: timestamp
  RD: {type: double, scale: 0.1}
  SX: {type: int, missing: [997, 998, 999]}
tables: [{name: t, key: [STN, YYYYMMDD]}]

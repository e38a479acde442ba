fields:
  time: {from: "{YYYYMMDD} {HH}", type: timestamp, format: "%Y%m%d %H"}
  [T, T10N, P]: {type: double, scale: 0.1}
  [SQ, RH]: {type: double, scale: 0.1, replace: {-1: 0}}
  [STN, Y]: int
tables: [{name: t, key: [STN, time], cells: [T, T10N, P, SQ, RH, Y]}]

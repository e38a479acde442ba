input: {missing: [M]}
fields:
  [valid, peak_wind_time]: timestamp
  [tmpf, mslp]: double
  p01i: {type: double, replace: {T: 0}}
tables: [{name: t, key: [station, valid]}]

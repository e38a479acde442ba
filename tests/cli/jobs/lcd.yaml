input: {missing: [-9999]}
fields:
  DATE: timestamp
  [HOURLYPrecip, DAILYPrecip, DAILYSnowfall]: {type: double, replace: {T: 0}}
tables: [{name: t, key: [STATION, DATE]}]

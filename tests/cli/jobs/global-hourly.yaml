fields:
  DATE: timestamp
  [TMP, DEW]: {match: '^[^,]+', type: double, scale: 0.1, missing: [9999]}
tables: [{name: t, key: [STATION, DATE]}]

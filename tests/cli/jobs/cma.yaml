input: {format: whitespace, names: [id, lat, lon, elevation, y, m, d, mean, max, min, q1, q2, q3]}
fields:
  date: {from: "{y}-{m}-{d}", type: timestamp}
  lat: {substitute: {'(\d\d)$': "°$1'"}}
  elevation: {type: double, scale: 0.1, substitute: {'^1(\d{5})$': $1}}
  [mean, max, min]: {type: double, scale: 0.1, missing: [32766]}
tables: [{name: t, key: [id, date], cells: [lat, elevation, mean, max, min]}]

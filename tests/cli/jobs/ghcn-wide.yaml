fields: {date: timestamp}
repeat:
  for: element
  columns: '^(?!DATE|NAME)\w{4}$'
  fields:
    value: {type: double, scale: {by: element, [TMAX, TMIN, TAVG, PRCP]: 0.1, default: 1}}
    flags: {column: "{element}_ATTRIBUTES"}
tables:
  - {name: t, key: [station, date], cells: {name: name, "{element}": value, "f:{element}": flags}}

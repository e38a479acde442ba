# Daily values of the German weather service. Every measured column becomes a number under its own name.
input:
  members: ["produkt_*"]                 # the rest of the zip describes the station
  missing: [-999]
fields:
  station: {column: STATIONS_ID, type: int}
  date:    {column: MESS_DATUM, type: timestamp, format: "%Y%m%d"}
repeat:
  for: element
  columns: '^(?!STATIONS_ID$|MESS_DATUM$|eor$).+'
  fields: {value: double}
tables:
  - {name: "weather:dwd", key: [station, date], cells: {"d:{element}": value}}

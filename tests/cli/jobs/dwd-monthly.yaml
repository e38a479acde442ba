input: {members: ["produkt_*"], missing: [-999]}
fields: {STATIONS_ID: int, MESS_DATUM_BEGINN: timestamp}
repeat: {for: element, columns: '^(?:QN|MO|MX)_.*', fields: {value: double}}
tables: [{name: t, key: [STATIONS_ID, MESS_DATUM_BEGINN], cells: {"{element}": value}}]

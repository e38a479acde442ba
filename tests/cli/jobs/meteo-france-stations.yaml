fields:
  [Latitude, Longitude, Altitude]: double
  Date_ouverture: timestamp
tables: [{name: t, key: [Id_station]}]

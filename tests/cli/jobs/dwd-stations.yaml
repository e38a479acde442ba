input: {format: fixed, skip: 2, encoding: latin1}
fields:
  id: {at: 1-11, type: int}
  first: {at: 13-20, type: timestamp}
  last: {at: 22-29, type: timestamp}
  elevation: {at: 30-44, type: int}
  latitude: {at: 45-56, type: double}
  longitude: {at: 57-66, type: double}
  name: {at: 68-107}
  state: {at: 109-}
tables: [{name: t, key: [id]}]

input: {format: fixed}
fields:
  id: {at: 1-11}
  latitude: {at: 13-20, type: double}
  longitude: {at: 22-30, type: double}
  elevation: {at: 32-37, type: double, missing: [-999.9]}
  state: {at: 39-40}
  name: {at: 42-71}
  gsn: {at: 73-75}
  network: {at: 77-79}
  wmo: {at: 81-85}
tables: [{name: t, key: [id]}]

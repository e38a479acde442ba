# The hourly records at fixed places.
input: {format: fixed}
fields:
  station: {at: 1-11}
  observed: {at: 12-31}
  temp: {at: 32-37}
  dewpoint: {at: 38-43}
  pressure: {at: 44-50}
  humidity: {at: 51-54}
  wind_dir: {at: 55-58}
  wind_speed: {at: 59-63}
  visibility: {at: 64-69}
  precip: {at: 70-73}
  sky: {at: 74-77}
  quality: {at: 78-79}
tables:
  - {name: t, key: [station, observed]}

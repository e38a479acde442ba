fields:
  time: {type: timestamp, zone: "+08:00"}
  speed: int                             # km/h
  lane: short
tables:
  - name: passes
    key: [time, plate, camera]
    salt: 4                              # or every new pass would go to the last region
    indexes:
      - {name: passes_by_camera, key: [camera, time, plate]}
      - {name: passes_by_plate, key: [plate, time, camera]}

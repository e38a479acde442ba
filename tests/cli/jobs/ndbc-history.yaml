input: {format: whitespace}
fields:
  time: {from: "{YY}-{MM}-{DD} {hh}:{mm}", type: timestamp}
  [YY, MM, DD, hh, mm]: omit
  [WSPD, GST, WVHT, DPD, APD, VIS, TIDE]: {type: double, missing: [99]}
  [WDIR, MWD, ATMP, WTMP, DEWP]: {type: double, missing: [999]}
  PRES: {type: double, missing: [9999]}
tables: [{name: t, key: [time]}]

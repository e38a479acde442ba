# GHCN-Daily as .dly files. A line holds a month of one element, in 31 groups of 8 characters.
input: {format: fixed, members: ["*.dly"]}
fields:
  station: {at: 1-11}
  month:   {at: 12-17}
  element: {at: 18-21}
  date:    {from: "{month}{day|pad:2}", type: timestamp, format: "%Y%m%d"}
  kind:    {from: "{element}", substitute: {'^S[NX]\d\d$': SOIL}}
repeat:
  for: day
  in: 1-31
  step: 8
  fields:
    value:
      at: 22-26
      type: double
      missing: [-9999]                   # also fills days that do not exist, such as 30 February
      scale:                             # these come in tenths; snow and the rest in whole units
        by: kind
        [TMAX, TMIN, TAVG, TAXN, TOBS, ADPT, AWBT, MDTN, MDTX, MNPN, MXPN, SOIL]: 0.1    # to °C
        [PRCP, MDPR, EVAP, MDEV, THIC, WESD, WESF]: 0.1                                  # to mm
        [AWND, WSF1, WSF2, WSF5, WSFG, WSFI, WSFM]: 0.1                                  # to m/s
        [ASLP, ASTP]: 0.1                                                                # to hPa
        default: 1
    m_flag: {at: 27}
    q_flag: {at: 28}
    s_flag: {at: 29}
tables:
  - name: weather:daily
    key: [station, date]
    cells:
      "d:{element}": value
      "f:{element}_m": m_flag            # how it was measured; T is a trace
      "f:{element}_q": q_flag            # the quality check that it failed
      "f:{element}_s": s_flag            # its source

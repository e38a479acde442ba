# GHCN-Daily as CSV, by station or by year. A row is a station's day, and a column an element.
input:
  names: [id, date, element, data_value, m_flag, q_flag, s_flag, obs_time]
fields:
  station: {column: id}
  date: {type: timestamp, format: "%Y%m%d"}
  kind: {from: "{element}", substitute: {'^S[NX]\d\d$': SOIL}}
  value:
    column: data_value
    type: double
    missing: [-9999]
    scale:                               # these come in tenths; snow and the rest in whole units
      by: kind
      [TMAX, TMIN, TAVG, TAXN, TOBS, ADPT, AWBT, MDTN, MDTX, MNPN, MXPN, SOIL]: 0.1      # to °C
      [PRCP, MDPR, EVAP, MDEV, THIC, WESD, WESF]: 0.1                                    # to mm
      [AWND, WSF1, WSF2, WSF5, WSFG, WSFI, WSFM]: 0.1                                    # to m/s
      [ASLP, ASTP]: 0.1                                                                  # to hPa
      default: 1
tables:
  - name: weather:daily
    key: [station, date]
    cells:
      "d:{element}": value
      "f:{element}_m": m_flag            # how it was measured; T is a trace
      "f:{element}_q": q_flag            # the quality check that it failed
      "f:{element}_s": s_flag            # its source
      "f:{element}_time": obs_time

# Global Summary of the Day, as CSV. It fills the same table as op.yaml, which gives the units.
fields:
  date: timestamp
  [temp, dewp, slp, max, min]: {type: double, missing: [9999.9]}
  [visib, wdsp, mxspd, gust, sndp]: {type: double, missing: [999.9]}
  prcp: {type: double, missing: [99.99]}
  stp: {type: double, substitute: {'^0': '10'}}          # 1004.9 is written as 004.9
  stp_count: {column: STP_ATTRIBUTES, type: int}
  max_flag: {column: MAX_ATTRIBUTES, trim: true}
  min_flag: {column: MIN_ATTRIBUTES, trim: true}
  prcp_flag: {column: PRCP_ATTRIBUTES, trim: true}
tables:
  - name: weather:gsod
    key: [station, date]
    cells: [temp, dewp, slp, visib, wdsp, mxspd, gust, max, max_flag, min, min_flag, prcp, prcp_flag,
            sndp, frshtt]
  - name: weather:gsod
    key: [station, date]
    cells: [stp]
    when: {stp_count: {above: 0}}                        # 999.9 is both a pressure and the missing code

# NEXRAD Level III products, each stored whole. Site, product and time are in the file's name.
input: {format: blob}
fields:
  name:                                  # one spelling for the two ways in which they are named
    from: "{$file}"
    substitute:
      '^\w{4}_\w{6}_(\w{3})(\w{3})_(\d{12})$': '$2_$1_${3}00'  # KOUN_SDUS54_N0QTLX_202405060112
      '(?<=\d\d)_(?=\d\d(_\d\d)*$)': ''                        # TLX_N0Q_2024_05_06_01_12_30
  site:    {from: "{name}", match: '^(\w{3})_'}
  product: {from: "{name}", match: '^\w{3}_(\w{3})_'}
  time:    {from: "{name}", match: '_(\d{14})$', type: timestamp}
tables:
  - name: weather:radar
    key: [site, product, time|desc]      # the newest product comes first
    cells: {"d:file": $file, "d:size": $size, "b:bytes": $bytes}
    families: {b: {compression: none, block-encoding: none}}     # the products are compressed already

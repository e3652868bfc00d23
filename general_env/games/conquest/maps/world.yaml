# Six continents. Each border is listed on one of its sides.
continents:
  Boreal: 5
  Verdura: 2
  Meridia: 4
  Zephyra: 3
  Aurora: 7
  Coralia: 2

territories:
  Frostmark: {continent: Boreal, at: [4, 5], borders: [Elkwood, Pinefell]}
  Elkwood: {continent: Boreal, at: [14, 3], borders: [Skarn, Pinefell, Tarn]}
  Skarn: {continent: Boreal, at: [24, 5], borders: [Tarn, Greywater, Whitecliff]}
  Pinefell: {continent: Boreal, at: [9, 13], borders: [Tarn, Highmoor]}
  Tarn: {continent: Boreal, at: [19, 12], borders: [Greywater, Highmoor, Ottery]}
  Greywater: {continent: Boreal, at: [29, 14], borders: [Ottery, Vineland]}
  Highmoor: {continent: Boreal, at: [13, 21], borders: [Ottery, Longreach]}
  Ottery: {continent: Boreal, at: [23, 21], borders: [Longreach]}
  Longreach: {continent: Boreal, at: [17, 30], borders: [Orchid]}

  Orchid: {continent: Verdura, at: [13, 49], borders: [Canopy, Emberfall]}
  Canopy: {continent: Verdura, at: [23, 51], borders: [Emberfall, Southhorn, Saltpan]}
  Emberfall: {continent: Verdura, at: [15, 59], borders: [Southhorn]}
  Southhorn: {continent: Verdura, at: [24, 62]}

  Whitecliff: {continent: Meridia, at: [48, 6], borders: [Aldermark, Linden, Vineland]}
  Aldermark: {continent: Meridia, at: [58, 3], borders: [Linden, Kestrel]}
  Linden: {continent: Meridia, at: [56, 13], borders: [Kestrel, Vineland, Marrow, Goldmere]}
  Kestrel: {continent: Meridia, at: [66, 10], borders: [Goldmere, Taiga]}
  Vineland: {continent: Meridia, at: [47, 18], borders: [Marrow]}
  Marrow: {continent: Meridia, at: [55, 24], borders: [Goldmere, Dunemark]}
  Goldmere: {continent: Meridia, at: [65, 21], borders: [Steppe]}

  Saltpan: {continent: Zephyra, at: [45, 44], borders: [Dunemark, Baobab]}
  Dunemark: {continent: Zephyra, at: [55, 42], borders: [Ochre, Baobab]}
  Ochre: {continent: Zephyra, at: [64, 46], borders: [Lionsgate, Saffron]}
  Baobab: {continent: Zephyra, at: [50, 53], borders: [Lionsgate, Stormcape]}
  Lionsgate: {continent: Zephyra, at: [60, 55], borders: [Stormcape]}
  Stormcape: {continent: Zephyra, at: [54, 63], borders: [Redrock]}

  Taiga: {continent: Aurora, at: [87, 5], borders: [Ironpeak, Steppe, Jadewall]}
  Ironpeak: {continent: Aurora, at: [97, 3], borders: [Farwatch, Jadewall]}
  Farwatch: {continent: Aurora, at: [107, 5], borders: [Dawnland, Lantern]}
  Dawnland: {continent: Aurora, at: [116, 9], borders: [Lantern]}
  Steppe: {continent: Aurora, at: [86, 15], borders: [Jadewall, Silkway]}
  Jadewall: {continent: Aurora, at: [96, 13], borders: [Lantern, Silkway, Cloudtop]}
  Lantern: {continent: Aurora, at: [106, 15], borders: [Cloudtop, Teahills]}
  Silkway: {continent: Aurora, at: [90, 24], borders: [Cloudtop, Saffron, Monsoon]}
  Cloudtop: {continent: Aurora, at: [100, 23], borders: [Teahills, Monsoon]}
  Teahills: {continent: Aurora, at: [110, 25]}
  Saffron: {continent: Aurora, at: [86, 34], borders: [Monsoon]}
  Monsoon: {continent: Aurora, at: [97, 33], borders: [Pearl]}

  Pearl: {continent: Coralia, at: [100, 53], borders: [Lagoon, Redrock]}
  Lagoon: {continent: Coralia, at: [110, 50], borders: [Redrock, Lastlight]}
  Redrock: {continent: Coralia, at: [105, 62], borders: [Lastlight]}
  Lastlight: {continent: Coralia, at: [115, 60]}

# Three islands, small enough to learn quickly. Each border is listed on one of its sides.
continents:
  Northisle: 2
  Westisle: 1
  Eastisle: 3

territories:
  Gullrock: {continent: Northisle, at: [17, 2], borders: [Heather, Peatmoor, Driftwood]}
  Heather: {continent: Northisle, at: [27, 0], borders: [Peatmoor, Selkie]}
  Peatmoor: {continent: Northisle, at: [23, 10], borders: [Selkie, Puffin]}
  Selkie: {continent: Northisle, at: [34, 8], borders: [Beacon]}

  Driftwood: {continent: Westisle, at: [0, 18], borders: [Kelp, Oyster]}
  Kelp: {continent: Westisle, at: [-2, 28], borders: [Oyster]}
  Oyster: {continent: Westisle, at: [8, 25], borders: [Puffin]}

  Beacon: {continent: Eastisle, at: [51, 17], borders: [Cinder, Marram, Thrift]}
  Cinder: {continent: Eastisle, at: [60, 22], borders: [Thrift]}
  Marram: {continent: Eastisle, at: [42, 26], borders: [Thrift, Puffin]}
  Thrift: {continent: Eastisle, at: [51, 28]}
  Puffin: {continent: Eastisle, at: [32, 30]}

# Two valleys, with most of the stars on the heights between them. Ridges close the summit to the east and west.
# The map is the same when turned half round. Each border is listed on one of its sides.
backdrop: rock
headquarters: {yellow: Westhof, blue: Osthof}

areas:
  Westhof:
    at: [8, 37]
    borders: [Larchwood, Haymeadow, Millbrook]
    troops: {yellow: 4}
    spots: [advance, yellow paradrop]
  Larchwood:
    at: [22, 21]
    borders: [Millbrook, Quarry, Chapel]
    troops: {yellow: 2}
  Haymeadow:
    at: [23, 52]
    borders: [Millbrook, Lakeside, Tunnel]
    troops: {yellow: 2}
  Millbrook:
    at: [36, 36]
    borders: [Chapel, Tunnel]
    troops: {yellow: 2}
    spots: [advance, yellow barrage]
  Quarry:
    at: [37, 6]
    borders: [Chapel, North Pass]
    stars: 1
    bonus: slot
    spots: [advance, yellow barrage]
  Lakeside:
    at: [39, 67]
    borders: [Tunnel, South Pass]
    bonus: slot
    spots: [advance, yellow paradrop]
  Chapel:
    at: [52, 22]
    borders: [North Pass, Summit, Viaduct]
    stars: 1
  Tunnel:
    at: [52, 51]
    borders: [Summit, South Pass, Hospice]
    stars: 1
  North Pass:
    at: [66, 5]
    borders: [Viaduct, Glacier]
    stars: 2
    no_drop: true
  Summit:
    at: [66, 36]
    borders: [Viaduct, Hospice]
    stars: 3
    bonus: slot
    no_drop: true
    spots: [advance, yellow barrage, blue barrage]
  South Pass:
    at: [66, 67]
    borders: [Hospice, Sawmill]
    stars: 2
    no_drop: true
  Viaduct:
    at: [80, 21]
    borders: [Glacier, Coldbrook, Alpmeadow]
    stars: 1
  Hospice:
    at: [80, 50]
    borders: [Sawmill, Coldbrook, Firwood]
    stars: 1
  Glacier:
    at: [93, 5]
    borders: [Alpmeadow]
    bonus: slot
    spots: [advance, blue paradrop]
  Sawmill:
    at: [95, 66]
    borders: [Firwood]
    stars: 1
    bonus: slot
    spots: [advance, blue barrage]
  Coldbrook:
    at: [96, 36]
    borders: [Alpmeadow, Firwood, Osthof]
    troops: {blue: 2}
    spots: [advance, blue barrage]
  Alpmeadow:
    at: [109, 20]
    borders: [Osthof]
    troops: {blue: 2}
  Firwood:
    at: [110, 51]
    borders: [Osthof]
    troops: {blue: 2}
  Osthof:
    at: [124, 35]
    troops: {blue: 4}
    spots: [advance, blue paradrop]

reinforce: [6, 5]
tokens: [artillery, signals, depot, airfield, staff, bunker, air_control]
cards: {heavy_guns: 3, blitz: 3, assault: 3, airlift: 3, ambush: 3, dig_in: 3}

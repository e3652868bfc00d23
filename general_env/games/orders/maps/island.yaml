# An island with its stars on the coasts, under five air zones.
# The map is the same when turned half round. Each border is listed on one of its sides.
backdrop: sea
headquarters: {yellow: Port Amber, blue: Port Azure}

areas:
  Port Amber:
    at: [1, 20]
    borders: [Mangroves, Canefields]
    troops: {yellow: 4}
    spots: [advance, yellow paradrop]
  Mangroves:
    at: [14, 37]
    borders: [Canefields, Palm Bay, West Ridge]
    troops: {yellow: 2}
  Canefields:
    at: [27, 19]
    borders: [West Ridge, Plantation]
    troops: {yellow: 2}
  Palm Bay:
    at: [27, 54]
    borders: [West Ridge, South Beach, Jungle]
    bonus: slot
    stars: 1
    spots: [advance, yellow paradrop]
  West Ridge:
    at: [40, 36]
    borders: [Plantation, Jungle, Volcano]
    troops: {yellow: 2}
    spots: [advance, yellow barrage]
  South Beach:
    at: [40, 71]
    borders: [Jungle, Wreck Point]
    stars: 2
    no_drop: true
  Plantation:
    at: [53, 19]
    borders: [Lighthouse, Volcano, Terraces]
    bonus: slot
  Jungle:
    at: [53, 53]
    borders: [Volcano, Wreck Point, Village]
    stars: 1
  Lighthouse:
    at: [66, 2]
    borders: [Terraces, North Beach]
    stars: 2
    spots: [advance, yellow barrage]
  Volcano:
    at: [66, 36]
    borders: [Terraces, Village, East Ridge]
    no_drop: true
    bonus: bunker
    spots: [advance, yellow barrage, blue barrage]
  Wreck Point:
    at: [66, 70]
    borders: [Village]
    stars: 2
    spots: [advance, blue barrage]
  Terraces:
    at: [79, 19]
    borders: [North Beach, East Ridge, Coral Bay]
    stars: 1
  Village:
    at: [79, 53]
    borders: [East Ridge, Ricefields]
    bonus: slot
  North Beach:
    at: [92, 1]
    borders: [Coral Bay]
    stars: 2
    no_drop: true
  East Ridge:
    at: [92, 36]
    borders: [Coral Bay, Ricefields, Saltmarsh]
    troops: {blue: 2}
    spots: [advance, blue barrage]
  Coral Bay:
    at: [105, 18]
    borders: [Saltmarsh]
    bonus: slot
    stars: 1
    spots: [advance, blue paradrop]
  Ricefields:
    at: [105, 53]
    borders: [Saltmarsh, Port Azure]
    troops: {blue: 2}
  Saltmarsh:
    at: [118, 35]
    borders: [Port Azure]
    troops: {blue: 2}
  Port Azure:
    at: [131, 52]
    troops: {blue: 4}
    spots: [advance, blue paradrop]

zones:
  West Sky:
    covers: [Port Amber, Canefields, Mangroves]
    borders: [North Sky, Middle Sky, South Sky]
    planes: {yellow: 3}
  North Sky:
    covers: [Plantation, Lighthouse, Terraces, North Beach, Coral Bay]
    borders: [Middle Sky, East Sky]
    bomb: true
  Middle Sky:
    covers: [West Ridge, Volcano, East Ridge]
    borders: [South Sky, East Sky]
    bomb: true
  South Sky:
    covers: [Village, Wreck Point, Jungle, South Beach, Palm Bay]
    borders: [East Sky]
    bomb: true
  East Sky:
    covers: [Port Azure, Ricefields, Saltmarsh]
    planes: {blue: 3}

reinforce: [6, 5]
take_off: [{yellow: 4, blue: 3}, {yellow: 3, blue: 4}]
tokens: [artillery, signals, depot, airfield, staff, bunker]
cards: {heavy_guns: 3, blitz: 3, assault: 3, ambush: 3, dig_in: 3, escort: 3}

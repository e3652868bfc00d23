# The standard rules of Orders. House rules override these keys. The rest of its numbers are in each map.
map: alpine
rounds: 4
commanders: 5
standby: 4
troops: 24
planes: 12            # On a map with air zones.
stack_limit: 5
paradrop_troops: 2
barrage_dice: 2
barrage_range: 3
defence_dice: 1
air_cover_dice: 1     # More for a defender on land who controls the zone above.

effects:
  artillery: 1        # Barrage dice
  depot: 2            # troops with Reinforce
  airfield: 1         # troops with Paradrop
  staff: 1            # cards with Plan
  bunker: 1           # defence dice
  air_control: 1      # troops fewer with an enemy Paradrop
  heavy_guns: 2       # Barrage dice
  blitz: 1            # commanders
  assault: 2          # troops
  airlift: 2          # troops
  ambush: 2           # defence dice
  dig_in: 2           # hits fewer
  escort: 2           # planes

-- A party shares experience and loot among those who are close by.

local SHARE_TILES = 16
local LOOT = { pelt = true, emberblade = true }

-- The player and the living members of its party around it, in an order that does not change.
local function sharers(player)
  local party, found = player:party(), { player }
  for _, other in ipairs(party and player:near(SHARE_TILES, "player") or {}) do
    local theirs = other:party()
    if other.alive and theirs and theirs.id == party.id then table.insert(found, other) end
  end
  table.sort(found, function(a, b) return a.id < b.id end)
  return found
end

-- The server has paid the killer. The others earn as much, so nobody fights over the last blow.
worldring.on("creature_death", function(creature, killer)
  if not killer or killer.kind ~= "player" or creature.experience == 0 then return end
  for _, member in ipairs(sharers(killer)) do
    if member ~= killer then member:give_experience(creature.experience) end
  end
end)

-- Loot goes round, whoever picks it up. Taking and giving are one batch: if the other's bag is full,
-- the finder keeps it.
worldring.on("item_pick_up", function(finder, item)
  local members = LOOT[item] and sharers(finder)
  if not members or #members == 1 then return end

  local party = finder:party().id
  local turn = (instance.state[party] or 0) % #members + 1
  instance.state[party] = turn
  local heir = members[turn]
  if heir == finder then return end

  finder:take(item)
  heir:give(item)
  worldring.on_outcome(function(ok)
    if not ok then return end
    finder:tell(("It is %s's turn: you pass the %s on."):format(heir.name, item))
    heir:tell(("%s passes you the %s."):format(finder.name, item))
  end)
end)

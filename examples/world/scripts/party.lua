-- A party shares experience and loot among those who are close by.

local SHARE_TILES = 16
local LOOT = { pelt = true, emberblade = true }

local function is_sharing(player, party)
  local theirs = player:party()
  return player.alive and theirs and theirs.id == party
end

-- The server has paid the killer. The others earn as much, so nobody fights over the last blow.
-- Any of them may be over a border. Only a player's own zone knows its party and can pay it, so
-- each step is a signal.
worldring.on("creature_death", function(creature, killer)
  if killer and killer.kind == "player" and creature.experience > 0 then
    killer:signal("earned", creature.experience)
  end
end)

worldring.on("signal", "earned", function(killer, experience)
  local party = killer:party()
  for _, other in ipairs(party and killer:near(SHARE_TILES, "player") or {}) do
    if other.remote or is_sharing(other, party.id) then
      other:signal("share", { party = party.id, experience = experience })
    end
  end
end)

worldring.on("signal", "share", function(player, share)
  if is_sharing(player, share.party) then player:give_experience(share.experience) end
end)

-- The player and the living members of its party around it, in an order that does not change. Those
-- of other zones are left out: a signal can be lost, so it must not carry an item.
local function sharers(player)
  local party, found = player:party(), { player }
  for _, other in ipairs(party and player:near(SHARE_TILES, "player") or {}) do
    if not other.remote and is_sharing(other, party.id) then table.insert(found, other) end
  end
  table.sort(found, function(a, b) return a.id < b.id end)
  return found
end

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

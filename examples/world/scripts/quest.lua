-- The warden's quest: kill three wolves, for a reward that can be had once.
--
-- Progress is one durable variable of the character:
--   nil      not yet accepted
--   0 to 3   wolves killed
--   "done"   rewarded

local QUEST = "wolf_hunt"
local WOLVES = 3

local function is_hunting(progress)
  return type(progress) == "number" and progress < WOLVES
end

local function accept(player)
  player:set(QUEST, 0)
  player:tell("Take the east road to the field. A firebolt strikes from afar.")
end

-- A handler's items, gold, experience and variables are stored together or not at all. So no crash
-- can pay twice, and a player whose bag is full can come back.
local function reward(player)
  player:set(QUEST, "done")
  player:give("cloak")
  player:give_gold(25)
  player:give_experience(70)
  worldring.on_outcome(function(ok, result)
    if ok then
      player:tell("Wear this cloak if you brave the cellars, north of the square.")
    elseif result == "full" then
      player:tell("Make room in your bag, and ask me again.")
    end
  end)
end

worldring.on("interact", "warden", function(_, player)
  local progress = player:get(QUEST)
  if progress == nil then
    player:menu(("Wolves have closed the east road. Will you kill %d of them?"):format(WOLVES), {
      { "Yes, I will.", accept },
      { "Not now." },
    })
  elseif progress == "done" then
    player:tell("The road is safer, thanks to you.")
  elseif is_hunting(progress) then
    player:tell(("I still hear howling. %d to go."):format(WOLVES - progress))
  else
    player:menu("The howling has stopped. You have earned this.", { { "Take the reward.", reward } })
  end
end)

-- The field is cut into zones, and a batch cannot reach a killer over a border. A signal can.
worldring.on("creature_death", "wolf", function(_, killer)
  if killer and killer.kind == "player" then killer:signal("wolf_killed") end
end)

worldring.on("signal", "wolf_killed", function(killer)
  local progress = killer:get(QUEST)
  if not is_hunting(progress) then return end
  killer:set(QUEST, progress + 1)
  worldring.on_outcome(function(ok)
    if ok then killer:tell(("Wolves killed: %d of %d."):format(progress + 1, WOLVES)) end
  end)
end)

worldring.on("player_enter", "town", function(player)
  if player:get(QUEST) == nil then player:tell("The warden, in the square, is looking for help.") end
end)

-- A message of the game's own, which the server passes on unread. A client asks for "journal" and
-- gets one back to draw its quest log from. In `worldring client`, type: game journal
worldring.on("message", "journal", function(player)
  player:send("journal", ("%s=%s"):format(QUEST, player:get(QUEST) or "new"))
end)

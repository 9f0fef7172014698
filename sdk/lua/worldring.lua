---@meta
-- Worldring's script API, for the Lua language server. docs/scripting.md is the manual.
-- "Batch" marks what is stored when the handler returns, wholly or not at all. The rest is done at once.

---@alias worldring.Kind "player"|"creature"|"item"
---@alias worldring.Value boolean|integer|string|nil
---@alias worldring.Unit worldring.Player|worldring.Creature
---@alias worldring.Any worldring.Player|worldring.Creature|worldring.Entity
---@alias worldring.Why "ok"|"not_enough"|"full"|"busy"|"not_found"|"too_far"|"disk_full"|"store_failed"|"damaged"
---@alias worldring.Choice { [1]: string, [2]: (fun(player: worldring.Player): false?)? }
---@alias worldring.Item { id: integer, type: string, count: integer, container: "bag"|"equipment"|"bank", data: string }
---@alias worldring.Rank "member"|"officer"|"leader"
---@alias worldring.Group { id: integer, name: string, leader: integer, rank: worldring.Rank }
---@alias worldring.Member { id: integer, name: string, rank: worldring.Rank, online: boolean }

---@alias worldring.Event
---| "instance_start"
---| "instance_tick"
---| "player_enter"
---| "player_leave"
---| "player_death"
---| "player_revive"
---| "player_level"
---| "portal"
---| "chat"
---| "message"
---| "signal"
---| "creature_spawn"
---| "creature_think"
---| "creature_aggro"
---| "creature_death"
---| "interact"
---| "hurt"
---| "spell_cast"
---| "spell_hit"
---| "item_use"
---| "item_pick_up"
---| "item_equip"
---| "item_unequip"
---| "item_added"
---| "mobile_added"
---| "zone_enter"
---| "npc_loaded"
---| "sector_changed"
---| "position_changed"
---| "region_enter"
---| "region_exit"

worldring = {}

--- Handles an event, for one subject or for all. Only while the scripts load.
--- A handler that returns false stores nothing, and refuses a veto or an action.
---@param event worldring.Event
---@param subject string
---@param handler function
---@overload fun(event: "instance_start", map: string, handler: fun(): false?)
---@overload fun(event: "instance_start", handler: fun(): false?)
---@overload fun(event: "instance_tick", map: string, handler: fun(): false?)
---@overload fun(event: "instance_tick", handler: fun(): false?)
---@overload fun(event: "player_enter", map: string, handler: fun(player: worldring.Player): false?)
---@overload fun(event: "player_enter", handler: fun(player: worldring.Player): false?)
---@overload fun(event: "player_leave", map: string, handler: fun(player: worldring.Player): false?)
---@overload fun(event: "player_leave", handler: fun(player: worldring.Player): false?)
---@overload fun(event: "player_death", map: string, handler: fun(player: worldring.Player, killer: worldring.Unit?): false?)
---@overload fun(event: "player_death", handler: fun(player: worldring.Player, killer: worldring.Unit?): false?)
---@overload fun(event: "player_revive", map: string, handler: fun(player: worldring.Player): false?)
---@overload fun(event: "player_revive", handler: fun(player: worldring.Player): false?)
---@overload fun(event: "player_level", map: string, handler: fun(player: worldring.Player, level: integer): false?)
---@overload fun(event: "player_level", handler: fun(player: worldring.Player, level: integer): false?)
---@overload fun(event: "portal", map: string, handler: fun(player: worldring.Player, map: string): false?)
---@overload fun(event: "portal", handler: fun(player: worldring.Player, map: string): false?)
---@overload fun(event: "chat", channel: string, handler: fun(player: worldring.Player, channel: string, text: string): false|string|nil)
---@overload fun(event: "chat", handler: fun(player: worldring.Player, channel: string, text: string): false|string|nil)
---@overload fun(event: "message", kind: string, handler: fun(player: worldring.Player, data: string): false?)
---@overload fun(event: "signal", kind: string, handler: fun(entity: worldring.Any, data: any): false?)
---@overload fun(event: "signal", handler: fun(entity: worldring.Any, data: any): false?)
---@overload fun(event: "creature_spawn", creature: string, handler: fun(creature: worldring.Creature): false?)
---@overload fun(event: "creature_spawn", handler: fun(creature: worldring.Creature): false?)
---@overload fun(event: "creature_think", creature: string, handler: fun(creature: worldring.Creature): false?)
---@overload fun(event: "creature_think", handler: fun(creature: worldring.Creature): false?)
---@overload fun(event: "creature_aggro", creature: string, handler: fun(creature: worldring.Creature, target: worldring.Unit?): false?)
---@overload fun(event: "creature_aggro", handler: fun(creature: worldring.Creature, target: worldring.Unit?): false?)
---@overload fun(event: "creature_death", creature: string, handler: fun(creature: worldring.Creature, killer: worldring.Unit?): false?)
---@overload fun(event: "creature_death", handler: fun(creature: worldring.Creature, killer: worldring.Unit?): false?)
---@overload fun(event: "interact", creature: string, handler: fun(creature: worldring.Creature, player: worldring.Player): false?)
---@overload fun(event: "hurt", creature: string, handler: fun(victim: worldring.Unit, attacker: worldring.Unit?, damage: integer): false?)
---@overload fun(event: "hurt", handler: fun(victim: worldring.Unit, attacker: worldring.Unit?, damage: integer): false?)
---@overload fun(event: "spell_cast", spell: string, handler: fun(player: worldring.Player, target: worldring.Unit?, spell: string): false?)
---@overload fun(event: "spell_cast", handler: fun(player: worldring.Player, target: worldring.Unit?, spell: string): false?)
---@overload fun(event: "spell_hit", spell: string, handler: fun(caster: worldring.Unit?, target: worldring.Unit, spell: string): false?)
---@overload fun(event: "spell_hit", handler: fun(caster: worldring.Unit?, target: worldring.Unit, spell: string): false?)
---@overload fun(event: "item_use", item: string, handler: fun(player: worldring.Player, target: worldring.Any?, data: string): false?)
---@overload fun(event: "item_pick_up", item: string, handler: fun(player: worldring.Player, type: string): false?)
---@overload fun(event: "item_pick_up", handler: fun(player: worldring.Player, type: string): false?)
---@overload fun(event: "item_equip", item: string, handler: fun(player: worldring.Player, type: string): false?)
---@overload fun(event: "item_equip", handler: fun(player: worldring.Player, type: string): false?)
---@overload fun(event: "item_unequip", item: string, handler: fun(player: worldring.Player, type: string): false?)
---@overload fun(event: "item_unequip", handler: fun(player: worldring.Player, type: string): false?)
---@overload fun(event: "item_added", item: string, handler: fun(item: worldring.Entity): false?)
---@overload fun(event: "item_added", handler: fun(item: worldring.Entity): false?)
---@overload fun(event: "mobile_added", creature: string, handler: fun(entity: worldring.Unit): false?)
---@overload fun(event: "mobile_added", handler: fun(entity: worldring.Unit): false?)
---@overload fun(event: "zone_enter", creature: string, handler: fun(entity: worldring.Unit): false?)
---@overload fun(event: "zone_enter", handler: fun(entity: worldring.Unit): false?)
---@overload fun(event: "npc_loaded", creature: string, handler: fun(creature: worldring.Creature): false?)
---@overload fun(event: "npc_loaded", handler: fun(creature: worldring.Creature): false?)
---@overload fun(event: "sector_changed", creature: string, handler: fun(entity: worldring.Unit, x: integer, y: integer): false?)
---@overload fun(event: "sector_changed", handler: fun(entity: worldring.Unit, x: integer, y: integer): false?)
---@overload fun(event: "position_changed", creature: string, handler: fun(entity: worldring.Unit): false?)
---@overload fun(event: "position_changed", handler: fun(entity: worldring.Unit): false?)
---@overload fun(event: "region_enter", region: string, handler: fun(player: worldring.Player, region: string): false?)
---@overload fun(event: "region_enter", handler: fun(player: worldring.Player, region: string): false?)
---@overload fun(event: "region_exit", region: string, handler: fun(player: worldring.Player, region: string): false?)
---@overload fun(event: "region_exit", handler: fun(player: worldring.Player, region: string): false?)
function worldring.on(event, subject, handler) end

--- Calls back once this handler's batch is stored or refused.
---@param callback fun(ok: boolean, why: worldring.Why): false?
function worldring.on_outcome(callback) end

--- Seconds since 1970, UTC.
---@return integer
function worldring.time() end

--- Of the game's day.
---@return integer hour
---@return integer minute
function worldring.time_of_day() end

--- A line on the system channel, to everybody on every server.
---@param text string 1 to 255 bytes of UTF-8, with no control character.
---@return boolean sent False if the bus has no room.
function worldring.announce(text) end

--- Mutes the account of a character, online or not. It is stored, apart from the batch.
---@param name string
---@param seconds integer 0 lifts it.
---@return boolean begun False if the name cannot be one, or too many are being stored.
function worldring.mute(name, seconds) end

--- A player, a creature or an item on the ground. Once it has gone, only `id` and `exists` are not nil.
---@class worldring.Entity
---@field id integer
---@field exists boolean Whether it is still in this instance.
---@field remote boolean Whether another zone owns it. Orders are then forwarded, and a batch is refused.
---@field kind worldring.Kind
---@field type string A creature's or an item's label. Empty for a player.
---@field name string
---@field x integer In tiles.
---@field y integer In tiles.
---@field moving boolean
---@field region string?
---@field quantity integer The size of an item's stack.
---@field health integer
---@field health_max integer 0 for what cannot fight.
---@field level integer
---@field experience integer A player's total, or what a creature's killer earns. Nil for a remote player.
---@field alive boolean False for the dead, and for items.
---@field target worldring.Unit? Whom a creature is attacking. Nil if it is remote.
---@field state table Your own, until it leaves the map. Nil if it is remote.
local entity = {}

--- The others within range, nearest first.
---@param range number In tiles, up to 256.
---@param kind? worldring.Kind
---@return worldring.Any[]
function entity:near(range, kind) end

--- In tiles. Nil if either has gone.
---@param other worldring.Entity
---@return number
function entity:distance(other) end

--- Whether no wall or shut door is between them.
---@param other worldring.Entity
---@return boolean
function entity:sees(other) end

--- Sets a field that everyone who sees the entity is sent.
---@param number integer From 32 to 65535.
---@param data? string Up to 127 bytes. Nil or empty unsets it.
function entity:set_field(number, data) end

---@param number integer
---@return string?
function entity:get_field(number) end

--- Sends a game message to all who see it.
---@param kind string
---@param data? string Up to 512 bytes.
function entity:broadcast(kind, data) end

--- Raises the event `signal` in whichever zone owns the entity, at most once.
---@param kind string
---@param data? any Booleans, numbers, strings, entities and tables of them: up to 4,000 bytes.
---@return boolean sent False if the entity has gone, or there is no room.
function entity:signal(kind, data) end

--- A creature goes at once, without dying. For an item, batch. Not for a player.
function entity:remove() end

--- What players and creatures share.
---@class worldring.Mobile: worldring.Entity
local unit = {}

--- Armor does not count.
---@param points integer
---@param source? worldring.Mobile
function unit:damage(points, source) end

--- Not the dead.
---@param points integer
---@param source? worldring.Mobile
function unit:heal(points, source) end

--- Begins any spell, without asking `spell_cast`.
---@param spell string
---@param target? worldring.Mobile
---@return boolean began
---@return string why
function unit:cast(spell, target) end

--- Walks there. A creature drops its target, and that becomes its home.
---@param x integer
---@param y integer
function unit:move_to(x, y) end

--- Stops walking and casting. A creature drops its target, and is at home.
function unit:stop() end

---@class worldring.Creature: worldring.Mobile
local creature = {}

--- False unless it has a spell and both can fight.
---@param target worldring.Mobile
---@return boolean
function creature:attack(target) end

--- Drops its target and goes home, where it heals.
function creature:retreat() end

--- Puts it there, as its home. False for a wall, or a sector that is not loaded.
---@param x integer
---@param y integer
---@return boolean
function creature:place(x, y) end

---@class worldring.Player: worldring.Mobile
local player = {}

--- Batch. Into the bag.
---@param type string
---@param count? integer 1 if left out.
---@param data? string Up to 256 bytes that stay with the item.
function player:give(type, count, data) end

--- Batch. From the bag.
---@param type string
---@param count? integer 1 if left out.
function player:take(type, count) end

--- Batch. From one stack in the bag.
---@param id integer From `player:items()`.
---@param count? integer 1 if left out.
function player:take_item(id, count) end

--- How many the bag holds, as this batch would leave it.
---@param type string
---@return integer
function player:count(type) end

--- The bag, the equipment and the bank, without this batch.
---@return worldring.Item[]
function player:items() end

--- As this batch would leave it. A `take_gold` that overdraws leaves it unchanged.
---@return integer
function player:gold() end

--- Batch.
---@param amount integer
function player:give_gold(amount) end

--- Batch.
---@param amount integer
function player:take_gold(amount) end

--- A variable of the character: a boolean, an integer, a string, or nil if unset.
---@param name string
---@return any
function player:get(name) end

--- Batch. Nil deletes it.
---@param name string
---@param value worldring.Value A string has up to 255 bytes.
function player:set(name, value) end

--- Batch.
---@param amount integer
function player:give_experience(amount) end

--- Batch. Without a tile, to the map's start.
---@param map string
---@param x? integer
---@param y? integer
function player:teleport(map, x, y) end

--- Where the player lies.
---@param health? integer Full if left out.
function player:revive(health) end

---@param text string Up to 511 bytes.
function player:tell(text) end

--- Sends a game message.
---@param kind string
---@param data? string Up to 512 bytes.
function player:send(kind, data) end

--- Replaces any open menu. Nothing happens to a remote player.
---@param text string Up to 511 bytes.
---@param choices worldring.Choice[] 1 to 32.
function player:menu(text, choices) end

--- Until the player dies or walks out of reach.
function player:open_bank() end

--- Nil if the player is in none. `rank` is the player's own.
---@return worldring.Group?
function player:party() end

--- Nil if the player is in none. `rank` is the player's own.
---@return worldring.Group?
function player:guild() end

--- Wherever they are. Empty with no party, and until its roster has loaded.
---@return worldring.Member[]
function player:party_members() end

--- Wherever they are. Empty with no guild, and until its roster has loaded.
---@return worldring.Member[]
function player:guild_members() end

--- The copy of a map, or the zone of it, in which the running handler is.
---@class worldring.Instance
---@field id integer Shared by the floors of a dungeon, and by the zones of a map.
---@field map string
---@field zone integer? Its number, from 0. Nil on a map that is whole.
---@field state table Your own, until the instance ends or the server stops.
instance = {}

---@return worldring.Player[]
function instance:players() end

---@param id integer
---@return worldring.Any?
function instance:find(id) end

--- Those within range of a tile, nearest first.
---@param x integer
---@param y integer
---@param range number In tiles, up to 256.
---@param kind? worldring.Kind
---@return worldring.Any[]
function instance:near(x, y, range, kind) end

--- True for a wall, a shut door, or outside the map.
---@param x integer
---@param y integer
---@return boolean
function instance:blocked(x, y) end

--- Whether the tile is in this zone, or in the map if that is whole.
---@param x integer
---@param y integer
---@return boolean
function instance:owns(x, y) end

---@param x integer
---@param y integer
---@return string?
function instance:region_at(x, y) end

--- Nil if the instance has its fill of creatures, or the tile is over a sector from this zone.
--- It is not stored, and does not respawn.
---@param creature string
---@param x integer
---@param y integer
---@return worldring.Creature?
function instance:spawn(creature, x, y) end

--- Batch. It is stored with its sector, until it dies or is removed.
---@param creature string
---@param x integer
---@param y integer
function instance:spawn_persistent(creature, x, y) end

--- Batch. Puts new items on the ground.
---@param type string
---@param x integer
---@param y integer
---@param count? integer 1 if left out.
---@param data? string Up to 256 bytes.
function instance:drop(type, x, y, count, data) end

--- A variable that floors and zones share: a boolean, an integer, a string, or nil if unset.
---@param name string
---@return any
function instance:get(name) end

--- Batch. Nil deletes it.
---@param name string
---@param value worldring.Value A string has up to 255 bytes.
function instance:set(name, value) end

--- Not stored.
---@param door string
function instance:open_door(door) end

--- Not stored.
---@param door string
function instance:shut_door(door) end

---@param door string
---@return boolean
function instance:is_door_open(door) end

--- Calls back once.
---@param seconds number Up to a day.
---@param callback fun(): false?
function instance:after(seconds, callback) end

--- A notice to every player.
---@param text string Up to 511 bytes.
function instance:tell(text) end

--- A game message to every player.
---@param kind string
---@param data? string Up to 512 bytes.
function instance:broadcast(kind, data) end

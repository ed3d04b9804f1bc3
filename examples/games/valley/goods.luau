--!strict
-- What players carry, coins included: one held stack of each prefab.
local Stack = game.component("stack", { owner = { count = 0 } })

local goods = {}

local function stack_of(player: Entity, kind: string): Entity?
	for _, thing in player:held() do
		if thing.prefab == kind then
			return thing
		end
	end
	return nil
end

--- Such as "1 turnip" or "3 turnip seeds".
function goods.describe(kind: string, count: number): string
	local singular = kind:gsub("_", " "):gsub("s$", "")
	return if count == 1 then `1 {singular}` else `{count} {singular:gsub("y$", "ie")}s`
end

function goods.count(player: Entity, kind: string): number
	local stack = stack_of(player, kind)
	return if stack then Stack:of(stack).count else 0
end

function goods.give(player: Entity, kind: string, count: number)
	local stack = stack_of(player, kind) or player.zone:spawn(kind, player.x, player.z)
	Stack:of(stack).count += count
	if not stack.holder then
		player:hold(stack)
	end
end

--- Takes that many or none, and says which.
function goods.take(player: Entity, kind: string, count: number): boolean
	local stack = stack_of(player, kind)
	if not stack or Stack:of(stack).count < count then
		return false
	end
	Stack:of(stack).count -= count
	if Stack:of(stack).count == 0 then
		stack:remove()
	end
	return true
end

return goods

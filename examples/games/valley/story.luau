--!strict
-- What the villagers say and want. Both are keyed by the villager's prefab.
export type Person = { name: string, found: string, greeting: string, topics: { { question: string, answer: string } } }

export type Quest = {
	title: string,
	--- Whose quest has to be done first.
	after: string?,
	request: string,
	gift: { [string]: number }?,
	hint: string,
	wants: string,
	count: number,
	thanks: string,
	reward: { [string]: number },
}

local people: { [string]: Person } = {
	mira = {
		name = "Mira",
		found = "by the square",
		greeting = "Lovely day for digging, isn't it?",
		topics = {
			{
				question = "How do I farm?",
				answer = "Point at a square of the common, just south of here, and press Work. That's Space, on a keyboard. "
					.. "Once tills it, twice sows it and three times waters it. When it sparkles, pull it up! "
					.. "The common is cleared after ten minutes, so don't dawdle.",
			},
		},
	},
	tom = {
		name = "Tom",
		found = "in the shop",
		greeting = "Seeds for sale, and a fair price for whatever you grow.",
		topics = {
			{
				question = "What pays best?",
				answer = "Pumpkins, if you can wait. Press a packet in your bag to sow it next.",
			},
		},
	},
	bea = {
		name = "Bea",
		found = "in the bakery",
		greeting = "Mind the oven, it bites.",
		topics = {
			{
				question = "Can I swap with other farmers?",
				answer = "Stand beside one and press Trade. Nothing changes hands until you've both agreed.",
			},
		},
	},
	odo = {
		name = "Odo",
		found = "by the lake",
		greeting = "Hush. You'll wake the fish.",
		topics = {
			{ question = "Caught anything?", answer = "Forty years, and one cold. But I have a feeling about today." },
		},
	},
	hazel = {
		name = "Hazel",
		found = "in the hall",
		greeting = "Welcome to Willow Valley. I'm the mayor, as nobody else would be.",
		topics = {
			{ question = "Can I have some land?", answer = "Any field with a sign is for sale. One each, mind." },
		},
	},
}

local quests: { [string]: Quest } = {
	mira = {
		title = "First harvest",
		request = "Everyone here starts with turnips. Take these seeds, and show me three that you grew yourself.",
		gift = { turnip_seeds = 3 },
		hint = "Dig south of the square",
		wants = "turnip",
		count = 3,
		thanks = "Look at those! You're a farmer now. Bea at the bakery could use one.",
		reward = { coin = 30 },
	},
	bea = {
		title = "Carrot cake",
		after = "mira",
		request = "The mayor wants a carrot cake, and I have everything but the carrots. Could you grow me five?",
		hint = "Tom sells the seeds",
		wants = "carrot",
		count = 5,
		thanks = "Perfect. Have these, and look in at the hall. Hazel is plotting a fair.",
		reward = { coin = 90, pumpkin_seeds = 2 },
	},
	odo = {
		title = "Fish soup, without fish",
		after = "mira",
		request = "Supper isn't biting. Would you fetch me four mushrooms?",
		hint = "Look across the bridge",
		wants = "mushroom",
		count = 4,
		thanks = "If anyone asks, it was trout.",
		reward = { coin = 25, carrot_seeds = 3 },
	},
	hazel = {
		title = "The harvest fair",
		after = "bea",
		request = "We have a fair, a cake and a cup, and nothing to give the cup for. Bring me six pumpkins.",
		hint = "Pumpkins take their time",
		wants = "pumpkin",
		count = 6,
		thanks = "First prize! The valley is lucky to have you.",
		reward = { coin = 300, trophy = 1 },
	},
}

return { people = people, quests = quests }

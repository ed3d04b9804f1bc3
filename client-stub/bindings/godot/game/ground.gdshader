// A meadow without end: patches of grass, tufts and a few flowers, all from the place in the world.
shader_type canvas_item;

varying vec2 place;

float chance(vec2 cell) {
	vec2 mixed = fract(mod(cell, 512.0) * vec2(0.3183, 0.3679) + 0.17) * 23.0;
	return fract(mixed.x * mixed.y * (mixed.x + mixed.y));
}

float patches(vec2 at) {
	vec2 cell = floor(at), share = smoothstep(0.0, 1.0, fract(at));
	float upper = mix(chance(cell), chance(cell + vec2(1, 0)), share.x);
	return mix(upper, mix(chance(cell + vec2(0, 1)), chance(cell + vec2(1, 1)), share.x), share.y);
}

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 0.0, 1.0)).xy;
}

void fragment() {
	float lushness = 0.75 * patches(place / vec2(300, 210)) + 0.25 * patches(place / vec2(70, 50));
	vec3 colour = mix(vec3(0.38, 0.57, 0.36), vec3(0.43, 0.62, 0.37), smoothstep(0.38, 0.40, lushness));
	colour = mix(colour, vec3(0.50, 0.67, 0.39), smoothstep(0.62, 0.64, lushness));

	vec2 cell = floor(place / 48.0);
	vec2 from = place - cell * 48.0 - 10.0 - 28.0 * vec2(chance(cell + 31.0), chance(cell + 77.0));
	float kind = chance(cell + 5.0);
	if (kind < 0.3) {
		float blade = min(abs(from.x), abs(abs(from.x) + 0.5 * from.y - 2.5));
		colour *= 1.0 - 0.2 * smoothstep(1.2, 0.4, blade) * smoothstep(4.0, 3.0, abs(from.y + 3.0));
	} else if (kind > 0.93) {
		vec3 petals = kind > 0.97 ? vec3(0.96, 0.74, 0.80) : vec3(0.98, 0.96, 0.86);
		colour = mix(colour, petals, smoothstep(3.6, 2.8, length(from) - 0.7 * cos(5.0 * atan(from.y, from.x))));
		colour = mix(colour, vec3(0.95, 0.72, 0.25), smoothstep(1.6, 0.9, length(from)));
	}
	COLOR = vec4(colour, 1.0);
}

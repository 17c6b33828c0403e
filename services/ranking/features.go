package ranking

type feature struct{ name string }

var features = [...]feature{}

const presetLearned = "learned"

var presets = map[string]map[string]float64{"social": {}, "content": {}}

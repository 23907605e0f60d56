package recognition

import "slices"

const mostFolds = 5

// assignFolds shares the lessons, which are in order of name, among folds. It returns what
// is held out together, and the number of folds.
//
// Each label's units are cut into runs of neighbours, and not dealt out in turn, because
// clips with neighbouring names are often cut from one video.
func assignFolds(lessons []*lesson, classes int) (heldOut string, folds int) {
	heldOut, unitOf := unitsOf(lessons, classes)
	members, byClass := map[unit][]*lesson{}, make([][]unit, classes)
	mostOfALabel, mixed := 0, false
	for _, l := range lessons {
		u := unitOf(l)
		if members[u] == nil {
			byClass[l.class] = append(byClass[l.class], u)
			mostOfALabel = max(mostOfALabel, len(byClass[l.class]))
		} else if members[u][0].class != l.class {
			mixed = true
		}
		members[u] = append(members[u], l)
	}
	folds = min(mostFolds, len(members))
	if !mixed {
		// With more folds, each would lack clips of just the labels that it is tested on.
		folds = min(folds, max(mostOfALabel, 2))
	}
	first := 0 // a label with few units begins where the last one stopped
	for _, units := range byClass {
		used := min(folds, len(units))
		for rank, u := range units {
			for _, l := range members[u] {
				l.fold = (first + rank*used/len(units)) % folds
			}
		}
		first += used
	}
	return heldOut, folds
}

// unit is what is held out together. One of its fields is set.
type unit struct {
	group  string
	clip   *recording
	lesson *lesson
}

func unitsOf(lessons []*lesson, classes int) (name string, unitOf func(*lesson) unit) {
	if slices.ContainsFunc(lessons, func(l *lesson) bool { return l.Group != "" }) {
		groupOf := map[*recording]string{}
		for _, l := range lessons {
			if l.Group != "" {
				groupOf[l.recording] = l.Group
			}
		}
		return "groups", func(l *lesson) unit {
			switch {
			case l.Group != "":
				return unit{group: l.Group}
			case groupOf[l.recording] != "":
				return unit{group: groupOf[l.recording]}
			}
			return unit{clip: l.recording}
		}
	}
	clips, spread := make([]*recording, classes), false // spread: some label is in two clips
	for _, l := range lessons {
		spread = spread || clips[l.class] != nil && clips[l.class] != l.recording
		clips[l.class] = l.recording
	}
	if !spread && slices.ContainsFunc(lessons, func(l *lesson) bool { return len(l.lessons) > 1 }) {
		return "stretches", func(l *lesson) unit { return unit{lesson: l} }
	}
	return "clips", func(l *lesson) unit { return unit{clip: l.recording} }
}

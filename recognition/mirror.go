package recognition

import "github.com/kinesix/kinesix/internal/kernel/vec"

// oddWeights says, for each fold and label, how much it matters which way round a clip is.
//
// Counting the odd half of the vectors for little is like training on mirror images too,
// which helps with "wave" and ruins "left". So it counts by how far the label's clips lie
// from the others in that half, beside how far they do in the even half.
func (c *course) oddWeights(folds int) map[int][]float32 {
	const least, most = 0.1, 4
	weights := map[int][]float32{}
	for fold := allFolds; fold < folds; fold++ {
		var all cloud
		classes := make([]cloud, len(c.labels))
		for _, l := range c.lessons {
			if l.fold != fold {
				classes[l.class].add(meanOf(l.examples).values)
			}
		}
		for _, class := range classes {
			all = all.plus(class, 1)
		}
		for _, class := range classes {
			weight, rest := float32(1), all.plus(class, -1)
			if class.count > 1 && rest.count > 1 {
				even, odd := class.distance(rest, 0), class.distance(rest, 1)
				ratio := max(odd, 0) / max(even, 1e-6)
				weight = min(max(ratio*ratio, least), most)
			}
			weights[fold] = append(weights[fold], weight)
		}
	}
	return weights
}

// cloud sums some vectors, and the squared lengths of their even and odd halves.
type cloud struct {
	count   float32
	sum     []float32
	squares [2]float32
}

func (c *cloud) add(vector []float32) {
	even, odd := halves(vector)
	if c.sum == nil {
		c.sum = make([]float32, len(vector))
	}
	vec.Combine(c.sum, c.sum, vector, 1, 1)
	c.count, c.squares = c.count+1, [2]float32{c.squares[0] + vec.Dot(even, even), c.squares[1] + vec.Dot(odd, odd)}
}

func (c cloud) plus(other cloud, sign float32) cloud {
	if other.count == 0 {
		return c
	}
	sum := make([]float32, len(other.sum))
	copy(sum, c.sum)
	vec.Combine(sum, sum, other.sum, 1, sign)
	return cloud{c.count + sign*other.count, sum, [2]float32{c.squares[0] + sign*other.squares[0], c.squares[1] + sign*other.squares[1]}}
}

// distance estimates the squared distance between the centres of two clouds, in one half
// of the vectors. Leaving out each vector's product with itself removes what chance adds.
func (c cloud) distance(other cloud, half int) float32 {
	size := len(c.sum) / 2
	a, b := c.sum[half*size:][:size], other.sum[half*size:][:size]
	return (vec.Dot(a, a)-c.squares[half])/(c.count*(c.count-1)) +
		(vec.Dot(b, b)-other.squares[half])/(other.count*(other.count-1)) -
		2*vec.Dot(a, b)/(c.count*other.count)
}

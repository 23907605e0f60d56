package results

import (
	"fmt"
	"os"
	"strings"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

func isPartial(name string) bool { return strings.Contains(name, atomicfile.PartialMark+".") }

func reportPartial(whole, part string) {
	fmt.Fprintf(os.Stderr, "%s is kept as it was. What this run got through is in %s.\n", whole, part)
}

// isCutShort reports whether an end leaves out some of what a clip holds. A camera has
// no other way to end.
func isCutShort(end *feed.Message) bool {
	return !end.Live && (end.Status == feed.Interrupted || end.Status == feed.Failed)
}

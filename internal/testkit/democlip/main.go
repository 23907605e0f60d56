// Command democlip renders the demo's clip to the .mp4 file that it is given.
package main

import (
	"log"
	"os"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/internal/testkit/scene/clip"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: democlip FILE.mp4")
	}
	if err := clip.Write(os.Args[1], scene.Demo(640, 360, 120)); err != nil {
		log.Fatal(err)
	}
}

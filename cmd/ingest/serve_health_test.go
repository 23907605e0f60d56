package main

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func TestHealthSaysWhenAndWhyFramesAreNotStored(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	server, url := feedtest.StartServer(t), startCamera(t)
	service := cameratest.Serve(t, fmt.Sprintf("cameras:\n- {name: small, url: '%s', samples: 1}\n- {name: large, url: '%[1]s', samples: 50}", url), "--nats", server.URL)
	well := func() {
		t.Helper()
		expect(t, service, map[string]string{"healthz": `^200 {"status":"ok"`, "metrics": `kinesix_storing 1`})
	}
	failing := func(reason string) {
		t.Helper()
		expect(t, service, map[string]string{
			"healthz":               `^503 {"status":"failing".*"store_error":"[^"]*` + reason,
			"cameras":               `"store_error":"[^"]*` + reason,
			"cameras/large/healthz": `^503 .*"state":"not_stored".*` + reason,
			"metrics":               `(?s)kinesix_camera_up{camera="large"} 0.*kinesix_problem{camera="",kind="store",reason="[^"]*` + reason + `.*kinesix_storing 0`,
		})
		service.WaitForLog(reason)
	}
	well()

	const tooLarge = "message size exceeds maximum allowed"
	nc := feedtest.Connect(t, server.URL)
	beats, err := nc.SubscribeSync(camera.StatusSubject + "large")
	if err != nil {
		t.Fatal(err)
	}
	feedtest.EditStream(t, nc, streams.Live, func(c *jetstream.StreamConfig) { c.MaxMsgSize = 2000 })
	failing(tooLarge)
	service.WaitFor(camera.Live, camera.NotStored)
	for heard := (camera.StatusMessage{}); heard.State != camera.NotStored; {
		if beat, err := beats.NextMsg(feedtest.Deadline); err != nil || json.Unmarshal(beat.Data, &heard) != nil {
			t.Fatalf("heartbeat %v: %v", beat, err)
		}
	}
	feedtest.EditStream(t, nc, streams.Live, func(c *jetstream.StreamConfig) { c.MaxMsgSize = -1 })
	well()

	thaw := server.Freeze()
	func() {
		defer thaw()
		failing("the broker")
		service.WaitForLog("frames are not being stored")
	}()
	well()
	service.WaitForLog("frames are being stored again")
}

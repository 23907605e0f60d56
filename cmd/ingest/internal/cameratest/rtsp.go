package cameratest

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
)

// User is the name that goes with a camera's password.
const User = "admin"

// RTSP is a camera. Its methods are for the test's own goroutine.
type RTSP struct {
	// Host is its address and port, which a restart keeps.
	Host string

	// Logins counts the requests that carried a password.
	Logins atomic.Int32

	tb       testing.TB
	adjust   []func(*gortsplib.Server)
	loss     atomic.Pointer[Loss]
	password string
	footage  atomic.Pointer[Footage]
	frozen   atomic.Bool
	stop     func()
}

// StartRTSP plays footage until the test ends. An empty password lets anybody in.
func StartRTSP(tb testing.TB, footage Footage, password string, adjust ...func(*gortsplib.Server)) *RTSP {
	tb.Helper()
	c := &RTSP{tb: tb, Host: "127.0.0.1:0", password: password, adjust: adjust}
	c.Play(footage)
	c.Start()
	tb.Cleanup(c.Kill)
	return c
}

// URL is the stream's address, without a login.
func (c *RTSP) URL() string { return "rtsp://" + c.Host + "/stream" }

// Play changes the footage, and leaves connections open.
func (c *RTSP) Play(footage Footage) { c.footage.Store(&footage) }

// Freeze keeps connections open and accepts new ones, but sends and answers nothing.
func (c *RTSP) Freeze(frozen bool) { c.frozen.Store(frozen) }

// Loss leaves out some of a frame's RTP packets, as a network or an overloaded camera does.
type Loss struct {
	Frame  int // of the footage
	Packet int // of that frame, or -1 for all
	// Relayed loses the whole frame before it is cut into packets, so that none is missing.
	Relayed bool
}

// Lose applies a Loss once.
func (c *RTSP) Lose(loss Loss) { c.loss.Store(&loss) }

// Kill closes every connection and stops listening.
func (c *RTSP) Kill() { c.stop() }

// Start listens again after Kill.
func (c *RTSP) Start() {
	c.tb.Helper()
	listener, err := net.Listen("tcp", c.Host)
	if err != nil {
		c.tb.Fatal(err)
	}
	c.Host = listener.Addr().String()
	ctx, cancel := context.WithCancel(context.Background())
	h264 := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{h264}}
	h := &handler{RTSP: c, done: ctx.Done(), ready: make(chan struct{})}
	server := &gortsplib.Server{
		Handler: h, RTSPAddress: c.Host, WriteQueueSize: 4096,
		Listen: func(string, string) (net.Listener, error) { return listener, nil },
	}
	for _, change := range c.adjust {
		change(server)
	}
	h.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	if err := server.Start(); err != nil {
		c.tb.Fatal(err)
	}
	if err := h.stream.Initialize(); err != nil {
		c.tb.Fatal(err)
	}
	close(h.ready)
	var playing sync.WaitGroup
	playing.Go(func() { h.play(media, h264) })
	c.stop = sync.OnceFunc(func() {
		cancel()
		playing.Wait()
		server.Close()
		h.stream.Close()
	})
}

// handler is one life of the server.
type handler struct {
	*RTSP
	stream *gortsplib.ServerStream
	ready  chan struct{}
	done   <-chan struct{}
}

// play keeps to the wall clock, and sends late frames late, never not at all.
func (h *handler) play(media *description.Media, h264 *format.H264) {
	encoder, err := h264.CreateEncoder()
	if err != nil {
		h.tb.Error(err)
		return
	}
	var playing *Footage
	for began, n, first := time.Now(), 0, 0; h.wait(time.Until(began.Add(time.Duration(n) * time.Second / Rate))); n++ {
		if footage := h.footage.Load(); footage != playing {
			playing, first = footage, n
		}
		if h.frozen.Load() {
			continue
		}
		frame := (n - first) % len(*playing)
		loss := h.loss.Load()
		lossy := loss != nil && loss.Frame == frame && h.loss.CompareAndSwap(loss, nil)
		if lossy && loss.Relayed {
			continue
		}
		packets, err := encoder.Encode((*playing)[frame])
		if err != nil {
			h.tb.Error(err)
			return
		}
		for i, packet := range packets {
			if lossy && (loss.Packet == i || loss.Packet < 0) {
				continue
			}
			packet.Timestamp = uint32(n * h264.ClockRate() / Rate)
			_ = h.stream.WritePacketRTP(media, packet) // a reader may have left
		}
	}
}

// wait reports whether the server is still running.
func (h *handler) wait(d time.Duration) bool {
	select {
	case <-h.done:
		return false
	case <-time.After(d):
		return true
	}
}

// OnRequest holds every request while the camera is frozen.
func (h *handler) OnRequest(_ *gortsplib.ServerConn, request *base.Request) {
	if request.Header["Authorization"] != nil {
		h.Logins.Add(1)
	}
	<-h.ready
	for h.frozen.Load() && h.wait(time.Second/Rate) {
		continue
	}
}

// OnStreamWriteError keeps the library from logging a slow reader.
func (*handler) OnStreamWriteError(*gortsplib.ServerHandlerOnStreamWriteErrorCtx) {}

func (h *handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	switch {
	case h.password != "" && !ctx.Conn.VerifyCredentials(ctx.Request, User, h.password):
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	case ctx.Path != "/stream":
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	}
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (h *handler) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (*handler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}

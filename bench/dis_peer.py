"""OpenCV's fastest optical flow, DIS at its ultrafast preset, as the benchmarks' peer.

dis_peer.py cost CLIP    prints processor seconds per frame: of a plain read loop, then of DIS
dis_peer.py flow         reads lines of [picture, picture, [[x, y], ...]] and prints the flow at those points
"""
import json
import sys
import time

import cv2


def cost(clip: str) -> None:
    capture, frames, picture = cv2.VideoCapture(clip, cv2.CAP_FFMPEG), 0, None
    began = time.process_time()
    while (result := capture.read(picture))[0]:
        frames, picture = frames + 1, result[1]
    reading = (time.process_time() - began) / frames

    capture, dis = cv2.VideoCapture(clip, cv2.CAP_FFMPEG), cv2.DISOpticalFlow_create(0)
    greys = [cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2GRAY) for _ in range(min(frames, 100))]
    dis.calc(greys[0], greys[1], None)
    began = time.process_time()
    for index in range(1, len(greys)):
        dis.calc(greys[index - 1], greys[index], None)
    print(reading, (time.process_time() - began) / (len(greys) - 1))


def flow() -> None:
    for line in sys.stdin:
        before, after, points = json.loads(line)
        pair = [cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in (before, after)]
        field = cv2.DISOpticalFlow_create(0).calc(*pair, None)
        print(json.dumps([field[y, x].tolist() for x, y in points]))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    if sys.argv[1] == "cost":
        cost(sys.argv[2])
    else:
        flow()

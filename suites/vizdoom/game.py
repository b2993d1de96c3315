"""Plays the real engine, as a process that ends with benchproof's end of the connection.

The engine's library takes over SIGINT and SIGTERM, writes into the working folder, and leaves its
engine running if its caller is killed. So benchproof's own process never imports it.
"""

import io
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import vizdoom

from benchproof.suites.vizdoom import protocol
from benchproof.suites.vizdoom.protocol import HEIGHT, WIDTH, Scenario, Thing, View


def serve(benchproof: Connection) -> None:
    """A game is asked for, then each action, then None. Each is answered by a view or None."""
    while True:
        scenario, seed, wants_frames = benchproof.recv()
        with _started(scenario, seed) as game:
            benchproof.send(_look(game, scenario, wants_frames))
            while (action := benchproof.recv()) is not None:
                game.make_action(
                    [each == action for each in scenario.actions], protocol.TICS_A_STEP
                )
                benchproof.send(_look(game, scenario, wants_frames))
        benchproof.send(None)


@contextmanager
def _started(scenario: Scenario, seed: int) -> Iterator[Any]:
    """Each game has a new engine and a new folder, so that none depends on an earlier one."""
    game = vizdoom.DoomGame()
    game.load_config(os.path.join(vizdoom.scenarios_path, f"{scenario.name}.cfg"))
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_320X240)
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    game.set_window_visible(False)
    game.set_sound_enabled(False)
    game.set_render_hud(False)
    game.set_render_crosshair(True)
    game.set_labels_buffer_enabled(True)
    game.set_depth_buffer_enabled(True)
    game.set_available_buttons([getattr(vizdoom.Button, b) for b in scenario.buttons.values()])
    variable = vizdoom.GameVariable
    game.set_available_game_variables(
        [variable.HEALTH, variable.SELECTED_WEAPON_AMMO, variable.KILLCOUNT]
    )
    game.set_seed(seed)
    with tempfile.TemporaryDirectory(prefix="benchproof-doom-") as folder, chdir(folder):
        try:
            game.init()
            game.new_episode()
            yield game
        finally:
            game.close()


def _look(game: Any, scenario: Scenario, wants_frames: bool) -> View | None:
    return None if game.is_episode_finished() else view_of(game.get_state(), scenario, wants_frames)


def view_of(state: Any, scenario: Scenario, wants_frames: bool) -> View:
    boxes = [b for b in state.labels if b.object_name in scenario.things and b.width and b.height]
    boxes.sort(key=lambda box: -box.height)
    things = tuple(
        Thing(
            box.object_name,
            protocol.position_band((box.x + box.width / 2) / WIDTH),
            protocol.range_band(box.height / HEIGHT),
        )
        for box in boxes[: scenario.most_things]
    )
    fifths = np.hsplit(state.depth_buffer[HEIGHT // 3 : 2 * HEIGHT // 3], 5)
    left, ahead, right = (protocol.depth_band(float(np.median(each))) for each in fifths[::2])
    health, ammo, kills = map(int, state.game_variables)
    return View(
        things=things,
        depths=(left, ahead, right),
        health=health,
        ammo=max(ammo, 0),
        kills=kills,
        png=_png(state.screen_buffer) if wants_frames else None,
    )


def _png(screen: Any) -> bytes:
    import PIL.Image

    file = io.BytesIO()
    PIL.Image.fromarray(screen).save(file, "PNG", compress_level=1)
    return file.getvalue()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    connection = Connection(int(sys.argv[1]))
    # An engine that held it open would hide this process's death.
    os.set_inheritable(connection.fileno(), False)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        try:
            serve(connection)
        except Exception as fault:
            connection.send(f"{type(fault).__name__}: {fault}")

"""The Python behind `function:` in this folder's pack.yaml."""

from hopline.packs import pack_function
from hopline.packs.bundled.ops import causes, change, experts, radius, ships, structure, wake

pack_function("ops.blast_radius", sentence=radius.blast_sentence)(radius.blast_radius)
pack_function("ops.who_to_wake", sentence=wake.wake_sentence)(wake.who_to_wake)
pack_function("ops.who_knows", sentence=experts.experts_sentence)(experts.who_knows)
pack_function("ops.change_impact", sentence=change.change_sentence)(change.change_impact)
pack_function("ops.who_ships", sentence=ships.ships_sentence)(ships.who_ships)
pack_function("ops.recent_changes", sentence=causes.changes_sentence)(causes.recent_changes)
pack_function("ops.common_cause", sentence=causes.cause_sentence)(causes.common_cause)
pack_function("ops.path_between", sentence=structure.route_sentence)(structure.path_between)
pack_function("ops.load_bearing", sentence=structure.load_sentence)(structure.load_bearing)
pack_function("ops.single_points_of_failure", sentence=structure.failure_sentence)(
    structure.single_points_of_failure
)

"""How large a GMM the training frames can support."""

FRAMES_A_COMPONENT = 10


def supported_components(frames_of_smaller_class: int) -> int:
    return frames_of_smaller_class // FRAMES_A_COMPONENT


def too_few_frames(stream: str, components: int, supported: int) -> str:
    cure = f"Set it to {supported} or less, or add" if supported else "Add"
    fault = f"train has too few {stream} frames for {components} components"
    return f"gmm.components: {fault}. {cure} recordings to train."

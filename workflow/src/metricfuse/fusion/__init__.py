"""The fusion methods, which `registry` names, and the stage that plans and runs one."""

<!--
  NavigateToPose, planned by astar_planner under its own names, so it runs beside an
  untouched planner_server. Written for Jazzy. nav2.launch.py needs no special tree.
-->
<root BTCPP_format="4" main_tree_to_execute="AStarToPose">
  <BehaviorTree ID="AStarToPose">
    <RecoveryNode name="Navigate" number_of_retries="6">
      <PipelineSequence name="PlanWhileDriving">
        <RateController hz="2.0">
          <ComputePathToPose server_name="astar_planner/compute_path_to_pose" server_timeout="1000"
                             goal="{goal}" path="{path}"
                             error_code_id="{compute_path_error_code}"/>
        </RateController>
        <FollowPath path="{path}" controller_id="FollowPath"
                    error_code_id="{follow_path_error_code}"/>
      </PipelineSequence>
      <Sequence name="Recover">
        <Fallback name="WorthTrying">
          <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
          <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
        </Fallback>
        <ReactiveFallback name="UnlessTheGoalChanges">
          <GoalUpdated/>
          <RoundRobin name="NextRemedy">
            <Sequence name="ClearCostmaps">
              <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
              <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
            </Sequence>
            <Spin spin_dist="1.57"/>
            <Wait wait_duration="5.0"/>
            <BackUp backup_dist="0.3" backup_speed="0.15"/>
          </RoundRobin>
        </ReactiveFallback>
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>
</root>
